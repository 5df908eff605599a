"""From a config to stored records: schema, plan, one run, the back ends that execute runs, and the store."""
