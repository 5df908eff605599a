function [is_done, message] = copyfile(source, target, varargin)
  % Copies one file, as the run sees it, to where the run writes.
  if isfolder(target) || any(target(end) == '/\')
    [~, stem, extension] = fileparts(source);
    target = fullfile(target, [stem, extension]);
  end
  [is_done, message] = deal(isfile(source), '');
  if is_done
    bytes = fileread(source);
    file = fopen(target, 'w');
    fwrite(file, bytes);
    fclose(file);
  end
end
