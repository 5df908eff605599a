function path = nnbench_find(name, extension)
  % Returns the file that the user's function means to read, and tells nnbench that the run depends on it.
  name = strrep(tilde_expand(name), '\', '/');
  path = nnbench_stand_in(name);
  if isfile(path) && ! strcmp(path, make_absolute_filename(name))  % the run has written it
    return
  end
  path = file_in_loadpath({name, [name, extension]});
  if isempty(path)
    path = name;
  end
  nnbench_tell('O', make_absolute_filename(path));
end
