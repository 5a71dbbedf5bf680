"""Write reports and documents as files, in each format."""
