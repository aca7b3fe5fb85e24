"""What sections are made of: findings, tables, charts and cited works."""
