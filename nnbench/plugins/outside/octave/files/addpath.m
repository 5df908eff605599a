function varargout = addpath(varargin)
  % Adds folders as Octave does, and tells nnbench of them.
  before = ostrsplit(path(), pathsep());
  is_text = cellfun(@ischar, varargin);
  varargin(is_text) = strrep(varargin(is_text), '\', '/');
  [varargout{1:nargout}] = builtin('addpath', varargin{:});
  cellfun(@nnbench_enter, setdiff(ostrsplit(path(), pathsep()), before));
end
