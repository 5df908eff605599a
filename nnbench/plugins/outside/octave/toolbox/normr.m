function scaled = normr(x)
  % Scales each row to length 1, as in MATLAB's Deep Learning Toolbox. A row of zeros gets equal elements.
  x(! isfinite(x)) = 0;
  x(! any(x, 2), :) = 1;
  scaled = x ./ norm(x, 2, 'rows');
end
