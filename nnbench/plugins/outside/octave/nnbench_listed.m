function names = nnbench_listed(usual, pattern)
  % Returns the matches of a pattern as the run has left them, given those that Octave finds in the user's folders.
  names = usual;
  if ischar(pattern) && ! isempty(pattern)
    names = union(usual, ostrsplit(char(nnbench_file('matches', pattern)), "\n", true))(:);
    names = names(! cellfun(@(name) isempty(lstat(name)), names));
  end
end
