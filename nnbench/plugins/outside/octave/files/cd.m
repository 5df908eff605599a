function varargout = cd(varargin)
  % Changes the folder as Octave does, and tells nnbench of it.
  folder = cellfun(@(name) nnbench_file('seen', name), varargin, 'UniformOutput', false);
  [varargout{1:nargout}] = builtin('cd', folder{:});
  nnbench_tell('W', pwd());
end
