function path = nnbench_stand_in(name)
  % Returns where a file of that name is written, so that the user's own folder stays as it is.
  path = make_absolute_filename(name);
  if ! is_absolute_filename(name) || strncmp(path, pwd(), numel(pwd()))
    path = fullfile(fileparts(fileparts(mfilename('fullpath'))), 'written', hash('md5', regexprep(path, '\.mat$', '')));
  end
end
