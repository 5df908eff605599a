function y = tansig(x)
  % The hyperbolic tangent, by its name in MATLAB's Deep Learning Toolbox.
  y = tanh(x);
end
