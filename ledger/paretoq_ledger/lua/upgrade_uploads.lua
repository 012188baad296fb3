-- Format 1 listed half-written data sets with the whole ones, and cut their chunks otherwise. This deletes them.
allow_writes_when_full()
for _, name in ipairs(all_members(PREFIX .. 'datasets')) do
  if not dataset_exists(name) then delete_dataset(name) end
end
