function path = nnbench_take_over(name)
  % Hides the user's file from the rest of the run, and returns the path of the run's own version.
  [path, mark] = nnbench_stand_in(name);
  __mkdir__(fileparts(path));
  __mkdir__(fileparts(mark));
  fclose(builtin('fopen', mark, 'w'));
end
