# One daemon for each match, which exits once its players have left. dispatch.sh starts one.

variable "program" {
  description = "Where every node has tickwired"
  default     = "/usr/bin/tickwired"
}

variable "game" {
  description = "As --game"
  default     = "arena"
}

variable "user" {
  description = "Who runs the daemon"
  default     = "nobody"
}

variable "max_players" {
  default = 16
}

variable "cpu_mhz" {
  default = 100
}

variable "memory_mb" {
  default = 64
}

variable "drain_seconds" {
  description = "For more than 15, raise max_kill_timeout on every node to this plus 15"
  default     = 15
}

variable "admin_network" {
  description = "The host network of the admin port, which has no TLS"
  default     = "default"
}

job "tickwire-match" {
  type = "batch"

  parameterized {
    payload       = "forbidden"
    meta_optional = ["settings"]
  }

  meta {
    settings = "[]" # in JSON, each as KEY=VALUE
  }

  group "match" {
    # A failed match is not restarted, because its world and its connections are lost.
    restart {
      attempts = 0
      mode     = "fail"
    }

    reschedule {
      attempts  = 0
      unlimited = false
    }

    network {
      port "game" {}
      port "admin" {
        host_network = var.admin_network
      }
    }

    service {
      provider = "nomad"
      name     = "tickwire-match"
      port     = "game"

      check {
        name     = "ready"
        type     = "http"
        port     = "admin"
        path     = "/readyz"
        interval = "2s"
        timeout  = "2s"
      }
    }

    service {
      provider = "nomad"
      name     = "tickwire-admin"
      port     = "admin"

      check {
        name     = "alive"
        type     = "http"
        path     = "/healthz"
        interval = "5s"
        timeout  = "2s"

        check_restart {
          limit = 3
          grace = "10s"
        }
      }
    }

    task "tickwired" {
      driver = "raw_exec"
      user   = var.user

      # Drain, and leave the daemon time to save afterwards.
      kill_signal  = "SIGUSR1"
      kill_timeout = "${var.drain_seconds + 15}s"

      config {
        command = var.program
        args = [
          "--game", var.game,
          "--name", "${NOMAD_ALLOC_ID}",
          "--listen", "${NOMAD_ADDR_game}",
          "--admin", "${NOMAD_ADDR_admin}",
          "--ticket-secret-file", "${NOMAD_SECRETS_DIR}/ticket_secret",
          "--admin-token-file", "${NOMAD_SECRETS_DIR}/admin_token",
          "--max-players", "${var.max_players}",
          "--drain-timeout", "${var.drain_seconds}",
          "--workers", "1",
          "--exit-when-empty",
        ]
      }

      # Only new daemons get a changed secret. Running ones have players, so they must not restart.
      dynamic "template" {
        for_each = ["ticket_secret", "admin_token"]
        content {
          data        = "{{ with nomadVar \"nomad/jobs/tickwire-match\" }}{{ .${template.value} }}{{ end }}"
          destination = "secrets/${template.value}"
          change_mode = "noop"
        }
      }

      template {
        data        = <<-EOF
          {{ range $i, $setting := env "NOMAD_META_settings" | parseJSON }}
          TICKWIRE_SET_{{ $i }}={{ $setting | toJSON }}
          {{ end }}
        EOF
        destination = "local/settings"
        env         = true
      }

      resources {
        cpu    = var.cpu_mhz
        memory = var.memory_mb
      }
    }
  }
}
