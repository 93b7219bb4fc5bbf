"""What every layer shares: errors, rules, tables in memory, threads and files."""
