"""Item pipelines: thin adapters over layers that do not import Scrapy."""
