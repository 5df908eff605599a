function found = isfile(names)
  % Answers as Octave does, but of the files as the run has left them.
  names = cellstr(names);
  found = false(size(names));
  for k = 1:numel(names)
    [status, failed] = stat(nnbench_seen(names{k}));
    found(k) = ! failed && S_ISREG(status.mode);
  end
end
