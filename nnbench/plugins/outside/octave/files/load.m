function varargout = load(varargin)
  % Loads a file as Octave does, and tells nnbench that the run depends on it.
  place = find(! strncmp(varargin, '-', 1), 1);
  varargin{place} = nnbench_find(varargin{place}, '.mat');
  if nargout
    varargout{1} = builtin('load', varargin{:});
  else
    evalin('caller', nnbench_call('load', varargin));
  end
end
