function nnbench_enter(folder)
  % Tells nnbench that Octave now finds functions in a folder, and switches to the edited copies that some of them need.
  folder = make_absolute_filename(folder);
  for helper = [{}, nnbench_ask('F', folder)]
    is_in_use = is_same_file([file_in_loadpath([helper{1}.name, '.m']), ''], helper{1}.original);
    if is_in_use && ! is_same_file(folder, pwd())  % nothing on the path goes before the working folder
      builtin('addpath', fileparts(helper{1}.copy));
    end
  end
end
