function values = dlmread(name, varargin)
  % Reads a file as Octave does, and tells nnbench that the run depends on it.
  if ischar(name)
    name = nnbench_find(name, '');
  end
  values = builtin('dlmread', name, varargin{:});
end
