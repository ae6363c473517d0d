"""The errors that GitHub answers with."""

MAX_BODY = 65_536


class Refusal(Exception):
    def __init__(self, status, message, *errors):
        super().__init__(message, *errors)
        self.status = status
        self.body = {
            "message": message,
            "documentation_url": "https://docs.github.com/rest",
            "status": str(status),
        }
        if errors:
            self.body["errors"] = list(errors)


def not_found():
    return Refusal(404, "Not Found")


def invalid(resource, code, **details):
    return Refusal(422, "Validation Failed", {"resource": resource, "code": code, **details})


def check_length(resource, body):
    if body and len(body) > MAX_BODY:
        message = f"Body is too long (maximum is {MAX_BODY} characters)"
        raise invalid(resource, "custom", field="body", message=message)
