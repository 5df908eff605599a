function varargout = lstat(name)
  % Answers as Octave does, but of the files as the run has left them.
  if ischar(name) && ! isempty(name)
    name = nnbench_file('seen', name);
  end
  [varargout{1:max(nargout, 1)}] = builtin('lstat', name);
end
