include:
  - local: .gitlab/rereview.yml

# A merge request is judged by its own pipeline alone, so every job has to run there.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always
