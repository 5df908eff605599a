function nnbench_tell(kind, text)
  % Sends nnbench a message whose text may hold any letters.
  nnbench_send([kind, sprintf('%02x', double(text))]);
end
