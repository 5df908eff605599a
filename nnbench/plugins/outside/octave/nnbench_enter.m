function nnbench_enter(folder)
  % Tells nnbench that a folder is now on the path, and switches to the edited copies that some of its functions need.
  for helper = [{}, nnbench_ask('F', make_absolute_filename(folder))]
    if is_same_file([file_in_loadpath([helper{1}.name, '.m']), ''], helper{1}.original)
      builtin('addpath', fileparts(helper{1}.copy));
    end
  end
end
