function value = nnbench_receive()
  % Waits for a request or an answer from nnbench, and returns its value.
  count = fread(0, [1, 10], '*char');
  if numel(count) < 10  % nnbench has ended
    exit(0);
  end
  value = eval(fread(0, [1, str2double(count)], '*char'));
end
