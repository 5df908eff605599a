function path = nnbench_find(name, extension)
  % Returns the file that the user's function means to read: in the copy, among the originals, or on the path.
  path = name;
  for candidate = unique({name, [name, extension]}, 'stable')
    found = nnbench_ask('F', candidate{1}){1};
    if ! isfile(found) && ! isempty(file_in_loadpath(candidate{1}))
      found = nnbench_ask('F', file_in_loadpath(candidate{1})){1};
    end
    if isfile(found)
      path = found;
      return
    end
  end
end
