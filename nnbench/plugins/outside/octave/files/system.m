function varargout = system(varargin)
  % Starts a program as Octave does, unless it would find the user's file where the run has written another.
  nnbench_change('start_program', 0);
  [varargout{1:nargout}] = builtin('system', varargin{:});
end
