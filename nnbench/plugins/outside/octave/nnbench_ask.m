function answer = nnbench_ask(kind, text)
  % Asks nnbench a question, and waits for the answer.
  nnbench_tell(kind, text);
  answer = nnbench_receive();
end
