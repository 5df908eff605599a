classdef nnbench_point_set
  % What sobolset and haltonset return. SciPy computes the points, so those of a scrambled set are not MATLAB's.
  properties
    Type
    Dimensions
    Skip = 0;
    Leap = 0;
    Seed = -1;  % of the scrambling; -1 for none
  end
  methods
    function self = nnbench_point_set(type, dimensions, varargin)
      self.Type = type;
      self.Dimensions = dimensions;
      for k = 1:2:numel(varargin)
        self.(validatestring(varargin{k}, {'Skip', 'Leap'})) = varargin{k + 1};
      end
    end
    function self = scramble(self, method)
      % MATLAB's 'RR2' draws no random numbers.
      self.Seed = merge(strcmpi(method, 'RR2'), 0, randi(2^31 - 1));
    end
    function points = net(self, count)
      points = points_at(self, 1:count);
    end
    function varargout = subsref(self, index)
      if ! strcmp(index(1).type, '()')
        [varargout{1:max(nargout, 1)}] = builtin('subsref', self, index);
        return
      end
      points = points_at(self, index(1).subs{1});
      varargout{1} = points(:, index(1).subs{2});
    end
    function points = points_at(self, places)
      numbers = self.Skip + (places(:)' - 1) * (self.Leap + 1);
      points = nnbench_ask('Q', [self.Type, sprintf(' %d', self.Dimensions, self.Seed, numbers)]);
    end
  end
end
