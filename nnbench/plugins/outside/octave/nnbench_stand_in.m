function [path, mark] = nnbench_stand_in(name)
  % Returns where the run keeps its own version of a file, and the mark that exists once it has changed that file.
  [folder, stem, extension] = fileparts(make_absolute_filename(strrep(tilde_expand(name), '\', '/')));
  place = fullfile(fileparts(fileparts(mfilename('fullpath'))), 'written', hash('md5', folder));
  path = fullfile(place, [stem, extension]);
  mark = fullfile([place, '-marks'], [stem, extension]);
end
