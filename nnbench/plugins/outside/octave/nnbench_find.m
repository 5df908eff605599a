function path = nnbench_find(name, extension)
  % Returns the file that the user's function means to read, and tells nnbench if the run depends on it.
  names = cellfun(@(each) nnbench_file('seen', each), {name, [name, extension]}, 'UniformOutput', false);
  path = file_in_loadpath(names);
  if isempty(path)
    path = names{1};
  end
  nnbench_tell('O', make_absolute_filename(path));
end
