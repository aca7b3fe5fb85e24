from .contexts.run import context_gains as context_gains
from .errors import InputError as InputError
from .extraction import extract_pages as extract_pages
from .judgements import context_groups as context_groups
from .judgements import import_judgements as import_judgements
from .judgements import study_status as study_status
from .lookup import feature_catalogue as feature_catalogue
from .lookup import query as query
