function varargout = path(varargin)
  % Gives or sets the path as Octave does, and tells nnbench of folders that are new on it.
  before = ostrsplit(builtin('path'), pathsep());
  [varargout{1:nargout}] = builtin('path', varargin{:});
  cellfun(@nnbench_enter, setdiff(ostrsplit(builtin('path'), pathsep()), before));
end
