function [best_score, best_position, curve] = IGWO(N, T, lb, ub, dim, fobj, greedy, crossover)
% A made-up "improved grey wolf optimizer", as an example for nnbench. It adds two ideas to the grey wolves:
%   greedy     a wolf keeps only a better place
%   crossover  the share of the coordinates that follow the difference of two other wolves

if nargin < 7 || isempty(greedy), greedy = true; end
if nargin < 8 || isempty(crossover), crossover = 0.5; end

wolves = initialization(N, dim, ub, lb);
fitness = zeros(N, 1);
for i = 1:N
    fitness(i) = fobj(wolves(i, :));
end
[best_score, i] = min(fitness);
best_position = wolves(i, :);
curve = zeros(1, T);

for t = 1:T
    a = 2 * (1 - t / T);
    [~, order] = sort(fitness);
    hunt = zeros(N, dim);
    for k = 1:3
        leader = wolves(order(k), :);
        stride = a * (2 * rand(N, dim) - 1);
        hunt = hunt + (leader - stride .* abs(2 * rand(N, dim) .* leader - wolves)) / 3;
    end
    roam = wolves + 0.5 * (wolves(randperm(N), :) - wolves(randperm(N), :));
    roaming = rand(N, dim) < crossover;
    hunt(roaming) = roam(roaming);
    moved = min(max(hunt, lb), ub);

    for i = 1:N
        score = fobj(moved(i, :));
        if score < fitness(i) || ~greedy
            wolves(i, :) = moved(i, :);
            fitness(i) = score;
        end
        if score < best_score
            best_score = score;
            best_position = moved(i, :);
        end
    end
    curve(t) = best_score;
end
end
