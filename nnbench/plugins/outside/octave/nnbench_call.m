function text = nnbench_call(name, words)
  % Returns the text of a call of one of Octave's own functions, for those that must run in the caller's workspace.
  text = ["builtin('", strjoin([{name}, strrep(words, "'", "''")], "', '"), "');"];
end
