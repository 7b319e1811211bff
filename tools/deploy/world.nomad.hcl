# Long-lived daemons, each with any number of sessions.

variable "postgres" {
  description = "The daemons form one fleet, on the database in the Nomad variable's item `store`"
  default     = false
}

variable "listen" {
  default = "$${NOMAD_ADDR_game}"
}

variable "advertise" {
  description = "Where other daemons send players. Behind NAT, as $${meta.public_ip}:$${NOMAD_PORT_game}"
  default     = "$${NOMAD_ADDR_game}"
}

variable "options" {
  description = "More of the daemon's options"
  type        = list(string)
  default     = []
}

variable "count" {
  default = 1
}

variable "workers" {
  default = 2
}

variable "disk_mb" {
  description = "For saves and logs"
  default     = 1024
}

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
  default = 1024
}

variable "cpu_mhz" {
  default = 2000
}

variable "memory_mb" {
  default = 1024
}

variable "drain_seconds" {
  description = "For more than 15, raise max_kill_timeout on every node to this plus 15"
  default     = 15
}

variable "admin_network" {
  description = "The host network of the admin port, which has no TLS"
  default     = "default"
}

job "tickwire-world" {
  type = "service"

  group "world" {
    count = var.count

    # One at a time, and the old daemon has saved before the new one starts.
    update {
      max_parallel      = 1
      min_healthy_time  = "5s"
      healthy_deadline  = "${var.drain_seconds + 300}s"
      progress_deadline = "${var.drain_seconds + 600}s"
      auto_revert       = true
    }

    # A daemon exits when it cannot reach its database at the start, or has lost its lease.
    restart {
      attempts = 10
      interval = "2m"
      delay    = "3s"
      mode     = var.postgres ? "delay" : "fail"
    }

    # Without a database, the saves follow the daemon to its replacement while their node is alive.
    ephemeral_disk {
      size    = var.disk_mb
      sticky  = true
      migrate = !var.postgres
    }

    network {
      port "game" {}
      port "admin" {
        host_network = var.admin_network
      }
    }

    service {
      provider = "nomad"
      name     = "tickwire-world"
      port     = "game"
      tags     = ["world-${NOMAD_ALLOC_INDEX}"]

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
          grace = "2m"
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
        args = concat([
          "--game", var.game,
          "--name", var.postgres ? "tickwire" : "${NOMAD_ALLOC_ID}",
          "--listen", var.listen,
          "--admin", "${NOMAD_ADDR_admin}",
          "--ticket-secret-file", "${NOMAD_SECRETS_DIR}/ticket_secret",
          "--admin-token-file", "${NOMAD_SECRETS_DIR}/admin_token",
          "--max-players", "${var.max_players}",
          "--drain-timeout", "${var.drain_seconds}",
          "--workers", "${var.workers}",
          "--state-dir", "${NOMAD_ALLOC_DIR}/data/saves",
        ], var.postgres ? ["--advertise", var.advertise] : [], var.options)
      }

      dynamic "template" {
        for_each = var.postgres ? ["store"] : []
        content {
          data        = "TICKWIRE_STORE={{ with nomadVar \"nomad/jobs/tickwire-world\" }}{{ .store.Value | toJSON }}{{ end }}"
          destination = "secrets/store.env"
          env         = true
          change_mode = "noop"
        }
      }

      # Only new daemons get a changed secret. Running ones have players, so they must not restart.
      dynamic "template" {
        for_each = ["ticket_secret", "admin_token"]
        content {
          data        = "{{ with nomadVar \"nomad/jobs/tickwire-world\" }}{{ .${template.value} }}{{ end }}"
          destination = "secrets/${template.value}"
          change_mode = "noop"
        }
      }

      resources {
        cpu    = var.cpu_mhz
        memory = var.memory_mb
      }
    }
  }
}
