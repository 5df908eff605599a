function scaled = normc(x)
  % Scales each column to length 1, as in MATLAB's Deep Learning Toolbox.
  scaled = normr(x.').';
end
