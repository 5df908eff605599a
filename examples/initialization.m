function positions = initialization(N, dim, ub, lb)
% N points, drawn uniformly from the box. A helper of IGWO.m.
positions = lb + rand(N, dim) .* (ub - lb);
end
