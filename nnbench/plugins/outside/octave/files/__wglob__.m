function names = __wglob__(pattern)
  % Lists files as Octave does, but as the run has left them. `dir` comes through here.
  names = nnbench_listed(builtin('__wglob__', pattern), pattern);
end
