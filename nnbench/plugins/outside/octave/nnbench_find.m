function path = nnbench_find(name, extension)
  % Returns the file that the user's function means to read, and tells nnbench if the run depends on it.
  name = strrep(tilde_expand(name), '\', '/');
  for candidate = {name, [name, extension]}
    [path, is_changed] = nnbench_seen(candidate{1});
    if is_changed
      return
    end
  end
  path = file_in_loadpath({name, [name, extension]});
  if isempty(path)
    path = name;
  end
  nnbench_tell('O', make_absolute_filename(path));
end
