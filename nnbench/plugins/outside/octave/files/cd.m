function varargout = cd(varargin)
  % Changes the folder as Octave does, and tells nnbench of it.
  [varargout{1:nargout}] = builtin('cd', varargin{:});
  nnbench_tell('W', pwd());
end
