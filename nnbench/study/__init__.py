"""From a resolved config to stored records and models: the plan, one run, the store, and the choices among runs."""
