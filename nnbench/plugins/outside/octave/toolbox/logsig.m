function y = logsig(x)
  % The logistic function, by its name in MATLAB's Deep Learning Toolbox.
  y = 1 ./ (1 + exp(-x));
end
