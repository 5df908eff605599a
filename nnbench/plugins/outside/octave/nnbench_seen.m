function [path, is_changed] = nnbench_seen(name)
  % Returns the file that the run sees under a name: its own version, which it may have deleted, or else the user's.
  [path, mark] = nnbench_stand_in(name);
  [status, failed] = stat(mark);
  is_changed = ! failed && S_ISREG(status.mode);
  if ! is_changed
    path = name;
  end
end
