"""From a resolved config to stored records: the plan, one run, the back ends and the store."""
