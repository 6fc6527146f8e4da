"""What people see: figures, tables and the dashboard's pages."""
