function path = nnbench_to_write(name, keeps_content)
  % Returns the file to write in place of this one, so that the user's own folder stays as it is.
  [path, is_changed] = nnbench_seen(name);
  is_in = @(folder) strncmp(make_absolute_filename(name), folder, numel(folder));
  is_users = ! is_absolute_filename(name) || is_in(pwd()) || is_in(getenv('NNBENCH_OWN_FOLDER'));
  if is_changed || ! is_users
    return
  end
  if keeps_content
    copyfile(name, name);
  end
  path = nnbench_take_over(name);
end
