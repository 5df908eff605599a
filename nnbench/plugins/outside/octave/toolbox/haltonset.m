function set = haltonset(varargin)
  % Halton's sequence, as in MATLAB.
  set = nnbench_point_set('halton', varargin{:});
end
