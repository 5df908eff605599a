function paths = nnbench_ask(kind, name)
  % Asks nnbench about a file or a folder. It answers with a cell array of paths.
  name = strrep(tilde_expand(name), '\', '/');
  if ! is_absolute_filename(name)
    name = [pwd(), '/', name];
  end
  nnbench_send([kind, sprintf('%02x', double(name))]);
  paths = nnbench_receive();
end
