function nnbench_send(message)
  % Sends one message to nnbench.
  fputs(2, ["\n\002", message, "\n"]);
end
