function nnbench_report_functions()
  % Tells nnbench which functions of the user's folders the run has loaded.
  names = ostrsplit(nnbench_ask('N', ''), ' ', true);
  if ! isempty(names)
    known = __dump_symtab_info__().function_info;
    signs = {'user_code', 'm_file_name'};  % of a function, and of a script
    is_loaded = @(name) isfield(known, name) && any(isfield(known.(name).function_on_path, signs));
    names = names(cellfun(is_loaded, names));
  end
  nnbench_tell('L', strjoin(names, ' '));
end
