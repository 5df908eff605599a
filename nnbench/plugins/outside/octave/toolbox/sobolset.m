function set = sobolset(varargin)
  % Sobol's sequence, as in MATLAB.
  set = nnbench_point_set('sobol', varargin{:});
end
