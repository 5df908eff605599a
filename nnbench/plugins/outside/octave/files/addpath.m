function varargout = addpath(varargin)
  % Adds folders as Octave does, and tells nnbench of them.
  before = ostrsplit(builtin('path'), pathsep());
  is_text = cellfun(@ischar, varargin);
  varargin(is_text) = cellfun(@(name) nnbench_file('seen', name), varargin(is_text), 'UniformOutput', false);
  [varargout{1:nargout}] = builtin('addpath', varargin{:});
  cellfun(@nnbench_enter, setdiff(ostrsplit(builtin('path'), pathsep()), before));
end
