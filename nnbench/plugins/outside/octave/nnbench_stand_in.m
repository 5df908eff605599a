function path = nnbench_stand_in(name)
  % Returns where a file of that name is written, so that the user's own folder stays as it is.
  path = make_absolute_filename(name);
  is_in = @(folder) strncmp(path, folder, numel(folder));
  if ! is_absolute_filename(name) || is_in(pwd()) || is_in(getenv('NNBENCH_OWN_FOLDER'))
    path = fullfile(fileparts(fileparts(mfilename('fullpath'))), 'written', hash('md5', regexprep(path, '\.mat$', '')));
  end
end
