"""What can go wrong. Each message names the cause, and each `code` is stable."""


class TonemeterError(Exception):
    """A fault that the user can mend."""

    code = "error"


class BundleError(TonemeterError):
    """A bundle cannot be read or written."""


class DataError(TonemeterError, ValueError):
    """A data file, a recipe or a training set cannot be used."""


class MissingColumnError(DataError):
    """No column of a file seems to hold what is needed."""


class AmbiguousSheetError(DataError):
    """Several sheets of a workbook could be the table."""


class ModelNotFoundError(TonemeterError):
    code = "model_not_found"


class EmptyTextError(TonemeterError):
    code = "empty_text"


class TextTooLongError(TonemeterError):
    code = "text_too_long"


class BatchTooLargeError(TonemeterError):
    code = "batch_too_large"


class BodyTooLargeError(TonemeterError):
    code = "body_too_large"


class InvalidJSONError(TonemeterError):
    code = "invalid_json"


class InvalidRequestError(TonemeterError):
    code = "invalid_request"


class AspectsUnsupportedError(TonemeterError):
    code = "aspects_unsupported"


class UnsupportedLanguageError(TonemeterError):
    code = "unsupported_language"


class InvalidFileError(TonemeterError):
    code = "invalid_file"


class UnauthorizedError(TonemeterError):
    code = "unauthorized"


class RequestTimeoutError(TonemeterError):
    code = "request_timeout"


class OverloadedError(TonemeterError):
    code = "overloaded"
