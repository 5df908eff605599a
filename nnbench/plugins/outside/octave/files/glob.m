function names = glob(pattern)
  % Lists files as Octave does, but as the run has left them.
  names = nnbench_listed(builtin('glob', pattern), pattern);
end
