"""Single rooms: shapes, templates, roles and door sites."""
